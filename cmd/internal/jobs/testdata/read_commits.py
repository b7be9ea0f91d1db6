"""Read one table of each folder with `datasets` and with a DuckDB glob, and print the rows and last column that each finds."""
import sys

import datasets
import duckdb


def main(table: str, folders: list[str]) -> None:
    for folder in folders:
        loaded = datasets.load_dataset(folder, table, split="train")
        globbed = duckdb.sql(f"FROM '{folder}/data/{table}/*/*/*.parquet'")
        print(len(loaded.to_list()), loaded.column_names[-1], len(globbed.to_arrow_table()), globbed.columns[-1])


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
