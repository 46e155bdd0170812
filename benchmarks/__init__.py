"""Speed and quality beside the peers. Run each module from the repository root, on a quiet machine."""
