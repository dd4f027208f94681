; lockstep 1
; language: llvm
; An exact division of over 128 bits by a power of two is neither expanded nor turned into a shift.
; known: llvm:O0
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(0, 0) == {0, 0}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i256 @f(i256 %0) {
  %2 = sdiv exact i256 %0, 4
  ret i256 %2
}
