"""How much input we take. Past a limit we refuse at once, where we would otherwise hang or run out of memory."""

MB = 1024 * 1024

DOCUMENT_BYTES = 128 * MB  # a JSON file that is read whole, after decompression
RESULTS_BYTES = 128 * MB  # results.json or baseline.json
RESULTS_BY_LINE_BYTES = 512 * MB  # results.json as we write it, a case a line
YAML_BYTES = 32 * MB
TABLE_BYTES = 32 * MB
LINE_BYTES = 32 * MB  # one line of a JSONL file
VALUE_BYTES = 48 * MB  # one run of a JSON file, or YAML with its aliases written out
JSON_VALUES = 8_000_000  # in one line or file, where a list or an object counts as four: they cost more than bytes
YAML_VALUES = 2_000_000  # with aliases written out
DECOMPRESSION_RATIO = 400  # of a gzipped JSONL file, once it has grown past DOCUMENT_BYTES
NESTING = 100
CASES = 150_000
CALLS_PER_RUN = 10_000
EXPECTED_CALLS = 1_000
TRIALS = 1_000
REGEX_SECONDS = 2.0
REGEX_OVERTIME_SECONDS = 5.0  # that slow searches may take together, beyond what their texts' lengths explain
REGEX_REPEATS = 100_000  # what the least counts of nested repeats multiply to
TEMPLATE_OUTPUT_CHARACTERS = 8 * MB
