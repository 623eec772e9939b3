set_target_properties(TARGET PROPERTIES PREFIX "START")
if(WIN32 AND NOT CYGWIN)
  set_target_properties(TARGET PROPERTIES SUFFIX ".pyd")
endif()
