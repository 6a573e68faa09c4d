"""Cells are text. These kinds of text say what a workbook held."""


class DateCell(str):
    """A date, a time or both, in ISO form: 2027-03-01, 09:30:00 or 2027-03-01T09:30:00."""


class ErrorCell(str):
    """What a failed formula left, such as #N/A."""


class UnsureNumberCell(str):
    """A number that the workbook shows with other digits than it holds, or that is too long for it to hold."""
