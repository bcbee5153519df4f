"""What comes out of the gradebook: feedback pages, tables, the LMS's file and the class report."""

from examc.reports.exports import export_results
from examc.reports.publisher import Publisher

__all__ = ["Publisher", "export_results"]
