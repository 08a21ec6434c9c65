"""`python -m rcm` is the `rcm` command."""

from rcm.cli.app import main

if __name__ == "__main__":
    main()
