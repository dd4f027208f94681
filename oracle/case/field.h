#pragma once

#include "oracle/case/outcome.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// A pattern seen as a row of scalars, which is how run lines state it.
namespace lockstep::oracle {

/// What a pattern asks of one scalar.
struct Field {
  uint32_t position = 0;
  Type type;
  Bits bits = 0;
  Bits compared = 0;
  bool anyNan = false;
  std::optional<Address> pointer;
  /// Only of an argument.
  bool poison = false;

  uint32_t end() const { return position + type.storeSize(); }
  bool operator==(const Field &) const = default;
};

/// One that every image of this size matches.
Pattern blankPattern(uint32_t size);
/// One that only this image matches.
Pattern exactPattern(Bytes image);

/// The field of type `preferred` at `position`. It has another type if a NaN or a pointer starts
/// there, and is a narrower integer if one of those, or `end`, is in the way.
Field fieldAt(const Pattern &pattern, uint32_t position, Type preferred, uint32_t end);
/// Covers the bytes from `begin` to `end`, with fields of type `preferred` where they fit.
std::vector<Field> fieldsOf(const Pattern &pattern, uint32_t begin, uint32_t end, Type preferred);

/// Overwrites the field's own bits, and keeps those that pad it to whole bytes. No NaN or pointer
/// may stand there yet.
void putField(Pattern &pattern, const Field &field);

/// Adds one value to results or a snapshot, with its lanes unpacked and padded. The positions of
/// the lanes are ignored.
void appendValue(Pattern &pattern, std::span<const Field> lanes);

} // namespace lockstep::oracle
