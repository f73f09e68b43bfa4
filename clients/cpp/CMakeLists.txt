cmake_minimum_required(VERSION 3.20)
project(bot CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The generator expression keeps Visual Studio and Xcode from adding a folder named after the configuration.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")

add_subdirectory(kit)

add_executable(bot bot.cc)
if(MSVC)
  target_compile_options(bot PRIVATE /W4)
else()
  target_compile_options(bot PRIVATE -Wall -Wextra)
endif()
target_link_libraries(bot PRIVATE brisca_kit)

if(EXISTS "${PROJECT_SOURCE_DIR}/bot_test.cc")
  add_executable(bot_test EXCLUDE_FROM_ALL bot_test.cc)
  target_link_libraries(bot_test PRIVATE brisca_kit)
  add_custom_target(check COMMAND bot_test)
endif()
