; lockstep 1
; language: llvm
; The address of a lane is rewritten with the padded size of an odd element.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(1, 1, @buffer2), @buffer2+11 = 1, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@buffer2 = global <{ [1152 x i8], [8 x i8], [24 x i8], [8 x i8], [1112 x i8] }> zeroinitializer, align 64

define dso_local void @f(i8 %0, i88 %1, ptr %2) {
  %4 = load <2 x i88>, ptr %2, align 8
  %5 = and i8 %0, 1
  %6 = insertelement <2 x i88> %4, i88 %1, i8 %5
  store <2 x i88> %6, ptr %2, align 8
  ret void
}
