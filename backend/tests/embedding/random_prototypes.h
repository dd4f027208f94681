#pragma once

#include <lockstep/abi.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

namespace lockstep::samples {

/// A type as C and the backend each see it.
struct DrawnType {
  std::string name;
  CType type;
  /// By byte: the bits that hold something.
  std::vector<uint8_t> mask;
};

struct DrawnPrototype {
  DrawnType result;
  /// The named ones, and then those that one call adds.
  std::vector<DrawnType> arguments;
  size_t named = 0;

  CPrototype prototype() const {
    CPrototype prototype{.result = result.type, .variadic = named < arguments.size()};
    for (size_t index = 0; index < named; ++index) {
      prototype.params.push_back(arguments[index].type);
    }
    return prototype;
  }
};

/// Draws C types, mostly small enough for registers, and writes their definitions.
class RandomPrototypes {
public:
  explicit RandomPrototypes(uint32_t seed) : random_(seed) {}

  DrawnPrototype draw() {
    DrawnPrototype drawn{.result = anyType(2)};
    const size_t count = 1 + below(12);
    drawn.named = below(2) == 0 ? count : 1 + below(count);
    for (size_t index = 0; index < count; ++index) {
      DrawnType type = anyType(2);
      // C promotes small scalars after the dots, and does not allow one just before them.
      while (index + 1 >= drawn.named && drawn.named < count && isPromoted(type.type)) {
        type = anyType(2);
      }
      drawn.arguments.push_back(type);
    }
    return drawn;
  }

  std::string definitions = "typedef float Floats __attribute__((vector_size(16)));\n";

private:
  size_t below(size_t limit) { return random_() % limit; }

  static bool isPromoted(const CType &type) {
    return !type.isAggregate() && (type.size() < 4 || type.scalar().type == kF32);
  }

  DrawnType scalar() {
    static const auto scalars = std::to_array<std::pair<const char *, CType>>({
        {"_Bool", kI1},
        {"signed char", {kI8, Extension::Sign}},
        {"unsigned char", kI8},
        {"short", {kI16, Extension::Sign}},
        {"int", kI32},
        {"long", kI64},
        {"void *", kPtr},
        {"float", kF32},
        {"float", kF32},
        {"double", kF64},
        {"double", kF64},
        {"__int128", kI128},
        {"Floats", Type::vector(kF32, 4)},
    });
    const auto &[name, type] = scalars[below(scalars.size())];
    return {name, type, std::vector<uint8_t>(type.size(), type.scalar().type == kI1 ? 1 : 0xff)};
  }

  DrawnType anyType(int depth) { return depth == 0 || below(3) == 0 ? scalar() : record(depth); }

  DrawnType record(int depth) {
    std::vector<DrawnType> members;
    std::vector<CType> types;
    std::vector<CType::Member> packed;
    std::string fields;
    uint32_t packedSize = 0;
    for (size_t left = 1 + below(3); left > 0; --left) {
      DrawnType member = anyType(below(4) == 0 ? depth - 1 : 0);
      const size_t count = below(5) == 0 ? 1 + below(3) : 0;
      fields +=
          fmt::format("{} m{}{}; ", member.name, left, count ? fmt::format("[{}]", count) : "");
      types.push_back(count != 0 ? CType::arrayOf(member.type, count) : member.type);
      packed.push_back({types.back(), packedSize});
      packedSize += types.back().size();
      members.push_back(member);
    }
    const size_t kind = below(8);
    DrawnType drawn{fmt::format("T{}", ++records_), CType::structOf(types)};
    std::string keyword = "struct";
    if (kind == 0) {
      keyword = "union";
      drawn.type = CType::unionOf(types);
    } else if (kind == 1 && depth == 2) {
      keyword = "struct __attribute__((packed))";
      drawn.type = CType::withLayout(packedSize, 1, packed);
    }
    drawn.mask.resize(drawn.type.size());
    for (size_t index = 0; index < members.size(); ++index) {
      for (size_t byte = 0; byte < types[index].size(); ++byte) {
        drawn.mask[drawn.type.offsets()[index] + byte] |=
            members[index].mask[byte % members[index].mask.size()];
      }
    }
    definitions +=
        fmt::format("typedef {1} {{ {2}}} {0};\n_Static_assert(sizeof({0}) == {3} && _Alignof({0}) "
                    "== {4}, \"\");\n",
                    drawn.name, keyword, fields, drawn.type.size(), drawn.type.alignment());
    return drawn;
  }

  std::mt19937 random_;
  unsigned records_ = 0;
};

} // namespace lockstep::samples
