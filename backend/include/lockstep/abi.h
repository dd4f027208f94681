#pragma once

#include <lockstep/builder.h>
#include <lockstep/module.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Calls to and from C with structs and unions, by the rules of System V. These helpers only add
// ordinary instructions. A struct, union or array is always handled by its address, and any other
// type as its value.
namespace lockstep {

/// The layout of a C type.
class CType {
public:
  struct Member;
  /// A scalar within an object.
  struct Field {
    Type type;
    uint32_t offset = 0;
  };

  /// `i1` for `bool`, an integer of 8 to 128 bits, a float, `ptr`, or a vector of 128 bits.
  /// An integer of under 32 bits needs its sign; without one, it is unsigned.
  // NOLINTNEXTLINE(*-explicit-constructor): lets a struct be written as a list of types.
  CType(Type scalar, Extension extension = Extension::None);
  static CType structOf(const std::vector<CType> &members);
  static CType unionOf(const std::vector<CType> &members);
  static CType arrayOf(const CType &element, uint32_t count);
  /// For a packed or over-aligned struct. Give a run of bit-fields as the bytes that it covers.
  static CType withLayout(uint32_t size, uint16_t alignment, const std::vector<Member> &members);

  /// False if it holds a scalar that C lacks, is over 256 MiB, or has a member outside its size.
  bool isValid() const { return valid_; }
  bool isAggregate() const { return scalar_.type.isVoid(); }
  /// Unless it is an aggregate.
  const Param &scalar() const { return scalar_; }
  uint32_t size() const { return size_; }
  uint16_t alignment() const { return alignment_; }
  /// Of a struct's or union's members, in order.
  std::span<const uint32_t> offsets() const { return offsets_; }
  /// The scalars in its first 16 bytes, which are all that decide how it is passed.
  std::span<const Field> fields() const { return fields_; }

private:
  CType() = default;
  void addFields(const CType &member, uint64_t offset);

  Param scalar_;
  uint32_t size_ = 0;
  uint16_t alignment_ = 1;
  bool valid_ = true;
  std::vector<uint32_t> offsets_;
  std::vector<Field> fields_;
};

struct CType::Member {
  CType type;
  uint32_t offset = 0;
};

/// How an object travels.
struct CClass {
  /// It is copied to the stack as an argument, and returned through a hidden pointer.
  bool inMemory = false;
  /// Otherwise it travels as these, at most two, if all of them find a register.
  std::vector<CType::Field> parts;
};

CClass classify(const CType &type);

struct CPrototype {
  std::optional<CType> result;
  std::vector<CType> params;
  bool variadic = false;
};

/// For declaring or defining such a function. An invalid type gives one that the builder refuses.
Signature signatureOf(const CPrototype &prototype);

/// `extra` has the types of the arguments after the named ones. C's promotions are not applied to
/// them. An aggregate result lies in a new slot.
Value callC(Builder &builder, const CPrototype &prototype, Value callee,
            const std::vector<Value> &arguments, const std::vector<CType> &extra = {});

/// The parameters of the function that is being built. An aggregate is the callee's own copy.
std::vector<Value> receiveC(Builder &builder, const CPrototype &prototype);
void returnC(Builder &builder, const CPrototype &prototype, Value result = {});
/// C's `va_arg`. An aggregate lies in a new slot. It may leave the builder in a new block.
Value vaArgC(Builder &builder, Value list, const CType &type);

} // namespace lockstep
