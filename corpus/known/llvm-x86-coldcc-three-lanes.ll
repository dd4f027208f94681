; lockstep 1
; language: llvm
; Under `coldcc`, the registers of the later lanes of a result are restored.
; known: llvm:O0
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: coldcc restores a register of the result
; run: @callee1(<0, 0, 0>) == <0, 0, 0>

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local coldcc <3 x i64> @callee1(<3 x i64> %0) {
  ret <3 x i64> %0
}
