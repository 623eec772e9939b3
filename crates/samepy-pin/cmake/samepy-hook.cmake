# Written by samepy. CMake runs this before every project(), as CMAKE_PROJECT_INCLUDE_BEFORE.

include("${CMAKE_CURRENT_LIST_DIR}/enter.cmake")

# That fallback watches the module path, which on Windows may hold backslashes.
if(POLICY CMP0148 AND NOT CMAKE_HOST_WIN32 AND NOT COMMAND _samepy_on_module_path)
  cmake_policy(GET CMP0148 _samepy_removed)
  if("${_samepy_removed}" STREQUAL "NEW")
    _samepy_require(removed-modules _samepy_on_module_path)
  endif()
  unset(_samepy_removed)
endif()

# The hook that the user had in this place.
foreach(_samepy_file IN LISTS SAMEPY_PROJECT_INCLUDE_BEFORE)
  include("${_samepy_file}" NO_POLICY_SCOPE)
endforeach()
