"""Load every config of the dataset in a folder with `datasets`, and print how many rows it has now."""
import sys

import datasets


def current_rows(name: str, rows: datasets.Dataset) -> int:
    """Two tables repeat an item whenever it changes; the warehouse's views have it once."""
    key = {"outcomes": "capsule_id", "scoreboard": "predictor"}.get(name)
    return len(rows.unique(key)) if key else len(rows.to_list())


def main(folder: str) -> None:
    for name in sorted(datasets.get_dataset_config_names(folder)):
        print(name, current_rows(name, datasets.load_dataset(folder, name, split="train")))


if __name__ == "__main__":
    main(sys.argv[1])
