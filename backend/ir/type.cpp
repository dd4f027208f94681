#include <lockstep/type.h>

#include <fmt/format.h>

namespace lockstep {

std::string toString(Type type) {
  if (type.isVector()) {
    return fmt::format("<{} x {}>", type.lanes(), toString(type.element()));
  }
  switch (type.kind()) {
  case Type::Kind::Void:
    return "void";
  case Type::Kind::Integer:
    return fmt::format("i{}", type.bits());
  case Type::Kind::Float:
    return fmt::format("f{}", type.bits());
  case Type::Kind::Pointer:
    return "ptr";
  case Type::Kind::Invalid:
    break;
  }
  return "an invalid type";
}

} // namespace lockstep
