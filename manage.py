#!/usr/bin/env python
from faceweb.cli import main

if __name__ == "__main__":
    main()
