"""`python -m finpuds` is the `finpuds` command."""

from finpuds.cli import main

if __name__ == "__main__":
    main()
