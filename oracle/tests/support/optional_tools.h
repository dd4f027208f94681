#pragma once

#include <gtest/gtest.h>
#include <llvm/Support/Program.h>

/// Ends a test that needs a program which not every system has.
#define LOCKSTEP_SKIP_WITHOUT(program)                                                             \
  if (!llvm::sys::findProgramByName(program)) {                                                    \
    GTEST_SKIP() << (program) << " is not on the path";                                            \
  }
