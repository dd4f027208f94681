#pragma once

#include "generators/writer/calls.h"
#include "generators/writer/memory.h"
#include "generators/writer/scribe.h"

#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::generators {

class Statements;

struct StatementKind {
  void (*write)(Statements &statements) = nullptr;
  uint32_t weight = 1;
  /// Whether it holds other statements, or makes a function that does.
  bool nests = false;
};

/// What the functions of one program share.
struct ProgramPlan {
  std::vector<StatementKind> kinds;
  Theme theme;
  GlobalId memory;
  std::vector<Callee> callees;
};

/// Writes the statements of one function, from a random subset of the plan's kinds.
class Statements {
public:
  /// It stops when the function has about `size` instructions.
  Statements(Scribe &scribe, Memory &memory, ProgramPlan &plan, uint32_t size);

  void writeAll();
  /// A few statements. Regions that they add are gone afterwards.
  void writeNested();
  /// Likewise, for what runs many times.
  void writeRepeated();
  bool isRepeated() const { return loopDepth_ > 0; }

  /// A callee that suits this function's types, not yet defined.
  Callee drawCallee();
  void define(Callee &callee);

  Scribe &scribe;
  Memory &memory;
  ProgramPlan &plan;

private:
  void writeOne();
  bool isFull() const { return scribe.writer.body().instructionCount() >= size_; }

  std::vector<StatementKind> kinds_;
  uint32_t size_;
  unsigned depth_ = 0;
  unsigned loopDepth_ = 0;
};

/// Arithmetic, memory, control flow, calls and pressure.
std::span<const StatementKind> ordinaryStatements();

/// Adds the global that its functions share, and picks their theme.
ProgramPlan drawPlan(CaseWriter &owner, std::span<const StatementKind> kinds);

/// Writes a subject of about `size` instructions, after `prologue` if there is one.
void writeProgramSubject(CaseWriter &owner, ProgramPlan &plan, uint32_t size,
                         void (*prologue)(Statements &) = nullptr);

} // namespace lockstep::generators
