#include "backend/jit/debugger.h"

#include <utility>

namespace lockstep::jit {

// NOLINTNEXTLINE(performance-enum-size): gdb reads 32 bits.
enum class DebuggerAction : uint32_t { None, Register, Unregister };

struct DebuggerDescriptor {
  uint32_t version = 1;
  DebuggerAction action = DebuggerAction::None;
  DebuggerEntry::Link *relevant = nullptr;
  DebuggerEntry::Link *first = nullptr;
};

// gdb finds these by name. They are weak, since another JIT in the program may define them too.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
[[gnu::weak]] constinit DebuggerDescriptor __jit_debug_descriptor;
[[gnu::weak, gnu::noinline]] void __jit_debug_register_code() { asm volatile("" ::: "memory"); }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

void announce(DebuggerAction action, DebuggerEntry::Link &link) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.relevant = &link;
  __jit_debug_register_code();
}

} // namespace

DebuggerEntry::DebuggerEntry(std::vector<uint8_t> file)
    : file_(std::move(file)),
      link_{.next = __jit_debug_descriptor.first, .file = file_.data(), .size = file_.size()} {
  if (link_.next != nullptr) {
    link_.next->previous = &link_;
  }
  __jit_debug_descriptor.first = &link_;
  announce(DebuggerAction::Register, link_);
}

DebuggerEntry::~DebuggerEntry() {
  (link_.previous != nullptr ? link_.previous->next : __jit_debug_descriptor.first) = link_.next;
  if (link_.next != nullptr) {
    link_.next->previous = link_.previous;
  }
  announce(DebuggerAction::Unregister, link_);
}

} // namespace lockstep::jit
