"""`python -m simgen`."""

from simgen.cli.main import main

if __name__ == "__main__":
    main()
