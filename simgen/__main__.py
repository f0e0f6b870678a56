"""`python -m simgen`."""

from simgen.apps.cli.main import main

if __name__ == "__main__":
    main()
