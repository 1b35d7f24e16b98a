"""How much input we take. Past a limit we refuse at once, where we would otherwise hang or run out of memory."""

MB = 1024 * 1024

DOCUMENT_BYTES = 128 * MB  # a JSON or CSV file that is read whole, after decompression
RESULTS_BYTES = 512 * MB  # results.json or baseline.json
YAML_BYTES = 32 * MB
LINE_BYTES = 32 * MB  # one line of a JSONL file
JSON_CONTAINERS = 4_000_000  # lists and objects in one run or document: they cost far more memory than bytes
DECOMPRESSION_RATIO = 400  # of a gzipped JSONL file, once it has grown past DOCUMENT_BYTES
NESTING = 100
YAML_ALIAS_VALUES = 5_000_000  # values that aliases may add to a document
CALLS_PER_RUN = 10_000
EXPECTED_CALLS = 2_000
TRIALS = 1_000
REGEX_SECONDS = 2.0
TEMPLATE_OUTPUT_CHARACTERS = 8 * MB
