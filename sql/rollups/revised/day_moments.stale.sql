day >= (SELECT min(day) FROM day_ends)
