# Generated from spec/ by `./run generate`. Do not edit.
set(MILLRACE_SPEC_VERSION 0.1.0)
set(MILLRACE_SPEC_FAMILIES histogram permute resize sample scan)
