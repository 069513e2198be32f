weft_add_dialect(Schedule schedule)
