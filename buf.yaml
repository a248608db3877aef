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
    # An enum value may be deleted once its number and its name are reserved.
    - ENUM_VALUE_NO_DELETE_UNLESS_NAME_RESERVED
    - ENUM_VALUE_NO_DELETE_UNLESS_NUMBER_RESERVED
  except:
    - ENUM_VALUE_NO_DELETE
