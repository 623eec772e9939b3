if(OLD AND NOT NEW)
  set(NEW "${OLD}")
endif()
