find_package(Threads REQUIRED)
find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(GRPC IMPORTED_TARGET grpc++ protobuf)
endif()
find_program(PROTOC protoc)
find_program(GRPC_PLUGIN grpc_cpp_plugin)
if(NOT GRPC_FOUND OR NOT PROTOC OR NOT GRPC_PLUGIN)
  message(FATAL_ERROR "This bot needs gRPC. On Debian or Ubuntu: "
                      "apt install pkg-config libgrpc++-dev libprotobuf-dev protobuf-compiler-grpc")
endif()

set(proto "${PROJECT_SOURCE_DIR}/proto")
set(sources "${proto}/brisca/v1/game.proto" "${proto}/brisca/v1/match.proto" "${proto}/brisca/v1/referee.proto")
set(generated brisca/v1/game.pb.cc brisca/v1/match.pb.cc brisca/v1/referee.pb.cc brisca/v1/referee.grpc.pb.cc)
add_custom_command(
  OUTPUT ${generated}
  COMMAND "${PROTOC}" -I "${proto}" --cpp_out=. --grpc_out=. "--plugin=protoc-gen-grpc=${GRPC_PLUGIN}" ${sources}
  DEPENDS ${sources}
  VERBATIM)

set(written round.cc run.cc seats.cc settings.cc)
add_library(brisca_kit STATIC ${written} ${generated})
set_source_files_properties(${written} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra")
target_include_directories(brisca_kit PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(brisca_kit SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(brisca_kit PUBLIC PkgConfig::GRPC Threads::Threads)
