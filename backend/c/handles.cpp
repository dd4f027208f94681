#include "backend/c/handles.h"

#include <algorithm>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>

namespace lockstep::c {
namespace {

// The fields of an `ls_type`, as the macros of c.h fill them.
constexpr ls_type kKindField = 3;
constexpr ls_type kVectorMark = 4;
constexpr unsigned kLanesShift = 8;
constexpr unsigned kBitsShift = 32;

constexpr std::string_view kOutOfMemory = "out of memory";

} // namespace

void require(bool holds, const char *complaint) {
  if (!holds) {
    throw std::invalid_argument(complaint);
  }
}

void report(ls_error *to, std::string_view message, uint32_t line, uint32_t column) {
  if (to != nullptr) {
    *to = {.line = line, .column = column};
    message.copy(to->message, LS_MESSAGE_SIZE - 1);
  }
}

void reportException(ls_error *to) {
  try {
    throw;
  } catch (const Error &error) {
    report(to, error.message, error.line, error.column);
  } catch (const std::bad_alloc &) {
    report(to, kOutOfMemory);
  } catch (const std::exception &exception) {
    report(to, exception.what());
  } catch (...) {
    report(to, "a callback threw an exception");
  }
}

bool isSound(const ls_module *module, ls_error *error) {
  if (module == nullptr) {
    report(error, "there is no module, or there was no memory for it");
  } else if (module->failed && error != nullptr) {
    *error = module->error;
  }
  return module != nullptr && !module->failed;
}

Type fromC(ls_type type) {
  const auto bits = static_cast<unsigned>(type >> kBitsShift);
  Type element = kPtr;
  switch (static_cast<Type::Kind>(type & kKindField)) {
  case Type::Kind::Void:
    return type == LS_VOID ? kVoid : Type::integer(0);
  case Type::Kind::Integer:
    element = Type::integer(bits);
    break;
  case Type::Kind::Float:
    element = Type::floating(bits);
    break;
  default:
    break;
  }
  const auto lanes = static_cast<uint8_t>(type >> kLanesShift);
  return (type & kVectorMark) != 0 ? Type::vector(element, lanes) : element;
}

ls_type toC(Type type) {
  const ls_type element = ls_type{type.bits()} << kBitsShift | std::to_underlying(type.kind());
  return type.isVector() ? element | type.lanes() << kLanesShift | kVectorMark : element;
}

std::string_view fromC(const char *text) {
  require(text != nullptr, "a name or a text is null");
  return text;
}

StepGate gateFromC(ls_gate *gate, void *context) {
  if (gate == nullptr) {
    return {};
  }
  return [=](std::string_view step) { return gate(context, std::string(step).c_str()); };
}

// The C constants are passed on as they are, so each list must end where its namesake does.
static_assert(LS_VOLATILE == kVolatile);
static_assert(LS_FTRUE == std::to_underlying(Predicate::FTrue));
static_assert(LS_RMW_FMIN == std::to_underlying(RmwOp::FMin));
static_assert(LS_SEQ_CST == std::to_underlying(Ordering::SeqCst));
static_assert(LS_TAIL_NEVER == std::to_underlying(TailKind::Never));
static_assert(LS_ZERO_EXTEND == std::to_underlying(Extension::Zero));
static_assert(LS_STRUCT_RETURN == std::to_underlying(Passing::StructReturn));
static_assert(LS_CPU_HOST == std::to_underlying(Cpu::Host));

} // namespace lockstep::c
