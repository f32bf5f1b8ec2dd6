#!/usr/bin/env python
from knowledgesite.cli import main

if __name__ == "__main__":
    main()
