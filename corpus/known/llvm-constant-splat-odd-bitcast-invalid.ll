; lockstep 1
; language: llvm
; As llvm-constant-splat-odd-bitcast, where the constant gets another type.
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: early-cse
; cause: a constant is bitcast between odd lanes
; run: @f() == <1, 0, 0, 64, 0, 0, 0, 16, 0, 0, 0, 4, 0, 0, 0>

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <15 x i8> @f() {
  %1 = bitcast <4 x i30> splat (i30 1) to <15 x i8>
  ret <15 x i8> %1
}
