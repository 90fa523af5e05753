"""What a user takes away: tables, a script, and the analysis itself."""

from .filled import fill_every_column, first_copy, r_recipe, stacked, trusted
from .forecasts import MOST_SERIES, series_names
from .origin import Origin
from .predictions import Query, prediction_table, spelled
from .saved import SUFFIX, PageState, Pinned, Saved, is_saved, open_analysis
from .script import script
from .spreadsheets import check_fits_excel, to_csv, to_excel

__all__ = [
    "MOST_SERIES",
    "SUFFIX",
    "Origin",
    "PageState",
    "Pinned",
    "Query",
    "Saved",
    "check_fits_excel",
    "fill_every_column",
    "first_copy",
    "is_saved",
    "open_analysis",
    "prediction_table",
    "r_recipe",
    "script",
    "series_names",
    "spelled",
    "stacked",
    "to_csv",
    "to_excel",
    "trusted",
]
