#pragma once

#include "fuzz/blame/stock_compilers.h"
#include "oracle/machine/coverage/block_trace.h"

#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

using Flags = std::vector<std::string>;

/// What a tool is given: a module's text, and flags beside its own.
struct ToolInput {
  std::string text;
  Flags flags;
};

struct ToolTrace {
  oracle::ToolRun run;
  /// In the order in which they were first reached.
  Blocks blocks;
  /// If it crashed: its stack, from the innermost frame on.
  Blocks frames;
};

/// `opt` or `llc` with an engine's flags for one case, to be run on that and on its like.
class Workbench {
public:
  /// Nothing if the tool is not installed, or cannot read the case.
  static std::optional<Workbench> open(const Lab &lab, const oracle::Case &subject,
                                       const std::string &spec, oracle::CompilerHalf half);

  oracle::CompilerHalf half() const { return half_; }
  /// It writes text.
  const oracle::StockCommand &command() const { return command_; }
  oracle::LlvmDialect dialect() const { return tools_->dialect(); }
  /// The case alone.
  const std::string &text() const { return text_; }
  std::string textOf(const oracle::Case &subject) const;

  oracle::ToolRun run(const ToolInput &input) const;
  /// With these flags alone.
  oracle::ToolRun runWith(const Flags &flags) const;
  /// The optional passes that it runs on the case, in order.
  std::vector<std::string> steps() const;

  /// Null if it cannot be traced. The other two need one.
  CompilerMap *map();
  ToolTrace traceAllBut(const ToolInput &input, const Blocks &ignored);
  ToolTrace traceOnly(const ToolInput &input, const Blocks &watched);

private:
  Workbench(const Lab &lab, std::string spec, const oracle::StockTools &tools,
            oracle::CompilerHalf half)
      : lab_(&lab), spec_(std::move(spec)), tools_(&tools), half_(half) {}

  oracle::ToolRequest requestFor(const ToolInput &input) const;
  ToolTrace trace(const ToolInput &input) const;

  const Lab *lab_;
  std::string spec_;
  const oracle::StockTools *tools_;
  oracle::CompilerHalf half_;
  oracle::StockCommand command_;
  std::string text_;
  std::optional<oracle::BlockTrace> trace_;
};

} // namespace lockstep::fuzz
