version: v2
inputs:
  - directory: proto
plugins:
  - local: protoc-gen-ts_proto
    out: src/gen
    opt:
      - importSuffix=.js
      - outputJsonMethods=false
      - outputServices=grpc-js
      - removeEnumPrefix=true
