"""A report on any studies. `build` stands on `page`, `page` on `html`, and all on these modules."""
