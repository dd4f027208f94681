#pragma once

#include "backend/ir/body.h"

#include <initializer_list>

namespace lockstep::oracle {

/// One instruction that a fault strikes.
struct Site {
  Module &module;
  ir::Body &body;
  Value value;

  void become(Op op) const {
    body.setOp(value, op);
    body.setDetails(value, {});
  }
  void replacePredicate(Predicate from, Predicate to) const {
    if (body.details(value).predicate == from) {
      body.setDetails(value, {.predicate = to});
    }
  }
  Value insert(Op op, std::initializer_list<Value> operands, const Details &details = {},
               ir::ResultTypes types = {}) const {
    const Value inserted = body.create(op, types, operands, details);
    body.insertBefore(pastPhis(), inserted);
    return inserted;
  }
  Value pastPhis() const {
    return body.op(value) == Op::Phi ? body.firstNonPhi(body.blockOf(value)) : value;
  }
};

} // namespace lockstep::oracle
