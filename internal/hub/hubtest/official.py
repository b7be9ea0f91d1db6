"""Drives the official client against HF_ENDPOINT: download REPO, or upload REPO FOLDER."""

import sys
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi


def download(repo: str) -> str:
    return HfApi().snapshot_download(repo, repo_type="dataset")


def upload(repo: str, folder: str) -> str:
    api = HfApi()
    api.create_repo(repo, repo_type="dataset", private=True, exist_ok=True)
    operations = [
        CommitOperationAdd(path.relative_to(folder).as_posix(), path)
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file()
    ]
    return api.create_commit(
        repo,
        operations,
        repo_type="dataset",
        commit_message="Upload with the official client",
        parent_commit=api.dataset_info(repo).sha,
    ).oid


match sys.argv[1:]:
    case ["download", repo]:
        print(download(repo))
    case ["upload", repo, folder]:
        print(upload(repo, folder))
    case _:
        sys.exit(__doc__)
