"""Class lists and other spreadsheets, as people save and type them."""

from examc.roster.students import Entry, Roster, read_roster
from examc.roster.table import Row, Table, read_table
from examc.roster.times import parse_duration, parse_time

__all__ = ["Entry", "Roster", "Row", "Table", "parse_duration", "parse_time", "read_roster", "read_table"]
