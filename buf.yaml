version: v2
modules:
  - path: protos
lint:
  use:
    - STANDARD
    - COMMENTS
  ignore_only:
    # These names travel as text in ErrorInfo.reason, and are the rules' own words.
    ENUM_VALUE_PREFIX:
      - protos/femhundre/v1/errors.proto
breaking:
  use:
    - FILE
