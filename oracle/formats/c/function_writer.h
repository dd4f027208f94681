#pragma once

#include "backend/ir/body.h"
#include "oracle/formats/c/spelling.h"

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::oracle::c {

/// Writes the body of one function: a variable for each value, and a label for each block.
class FunctionWriter {
public:
  static constexpr std::string_view kParameterPrefix = "a";

  FunctionWriter(Spelling &spelling, const Module &module, FunctionId id)
      : spelling_(spelling), module_(module), body_(module.body(id)),
        signature_(module.signature(id)) {}

  /// What stands between its braces.
  std::string write() &&;

private:
  template <typename... Args> void line(fmt::format_string<Args...> format, Args &&...args) {
    text_ += "  " + fmt::format(format, std::forward<Args>(args)...) + "\n";
  }

  // function_writer.cpp
  Term term(Value value);
  Term operand(Value value, size_t index) { return term(body_.operand(value, index)); }
  std::string expression(Value value);
  void declareValues();
  void declare(Value value);
  void instruction(Value value);
  void terminator(Value value);
  void switchOn(Value value);

  // vectors.cpp
  void laneWise(Value value);
  bool wholeVector(Value value);
  void shuffle(Value value);
  void reduce(Value value);
  Term indexedLane(const Term &vector, const Term &index);

  // memory.cpp
  /// `access` has the alignment and volatility.
  void load(const Term &result, std::string_view address, const Details &access);
  void store(const Term &value, std::string_view address, const Details &access);
  bool hasPlainLayout(Type type) const;
  std::string lvalue(Type type, std::string_view address, const Details &access);
  void bitcast(Value value);
  void storeTruncated(Value value);
  void bulkMemory(Value value);
  void stackOp(Value value);

  // atomics.cpp
  void atomic(Value value);
  void readModifyWrite(Value value, const std::string &place);

  // calls.cpp
  void call(Value value);
  void exitCall(Value value);
  void ret(const std::vector<std::string> &results);
  void variadic(Value value);

  Spelling &spelling_;
  const Module &module_;
  const ir::Body &body_;
  const Signature &signature_;
  std::string text_;
};

} // namespace lockstep::oracle::c
