; lockstep 1
; language: llvm
; As llvm-fptoui-poison-lane-spreads, for lanes of three bits.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: a poison lane of a conversion spreads
; run: @f(<-1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0>, @out), @out = 0x0 mask 0xffffffffffffff00, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@out = dso_local global [1 x i64] zeroinitializer, align 16

define dso_local void @f(<8 x float> %0, ptr %1) {
  %3 = fptoui <8 x float> %0 to <8 x i3>
  store <8 x i3> %3, ptr %1, align 4
  ret void
}
