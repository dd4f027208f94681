#include "oracle/formats/llvm_text.h"

#include "backend/ir/body.h"
#include "oracle/case/case_file.h"
#include "oracle/case/llvm_source.h"
#include "oracle/formats/llvm/translate.h"

namespace lockstep::oracle {

std::string formatLlvm(const Case &subject) {
  if (subject.llvm) {
    return subject.llvm->text();
  }
  // A run line states memory in the global's own type, which must be the one that the text shows.
  Case shown = subject;
  for (const GlobalId id : ir::globalsOf(shown.module)) {
    shown.module.global(id).element = elementInLlvm(subject.module.global(id));
  }
  return formatRunLines(shown) + "\n" + toLlvmText(subject.module);
}

} // namespace lockstep::oracle
