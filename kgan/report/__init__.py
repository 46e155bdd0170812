"""Pages for people: a run's report, and a blind quiz. Each is one HTML file that needs no server and no network."""

from kgan.report.quiz import write_quiz
from kgan.report.records import record_pixel_neighbours, record_scores
from kgan.report.run_report import write_report

__all__ = ["record_pixel_neighbours", "record_scores", "write_quiz", "write_report"]
