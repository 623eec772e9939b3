# Written by samepy. CMake runs this before every project(), as CMAKE_PROJECT_INCLUDE_BEFORE.

include("${CMAKE_CURRENT_LIST_DIR}/enter.cmake")

# The hook that the user had in this place.
foreach(_samepy_file IN LISTS SAMEPY_PROJECT_INCLUDE_BEFORE)
  include("${_samepy_file}" NO_POLICY_SCOPE)
endforeach()
