; lockstep 1
; language: llvm
; A result becomes noundef though its nofpclass may make it poison.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: function-attrs
; run: @f(@buffer2) == any, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@buffer2 = global <{ [1056 x i8], [8 x i8], [1048 x i8] }> zeroinitializer, align 64

define dso_local nofpclass(zero) float @f(ptr %0) {
  %2 = load float, ptr %0, align 8, !noundef !0
  ret float %2
}

!0 = !{}
