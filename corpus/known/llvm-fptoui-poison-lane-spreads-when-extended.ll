; lockstep 1
; language: llvm
; As llvm-fptoui-poison-lane-spreads, where the lanes are extended and stored.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: a poison lane of a conversion spreads
; run: @f5(<-1.0, 0.0>), @out = [0x0 mask 0xffffff0000000000, 0x0 mask 0xffffffffffffff03], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@out = dso_local global [2 x i64] zeroinitializer, align 16

define dso_local void @f5(<2 x float> %0) {
  %2 = fptoui <2 x float> %0 to <2 x i2>
  %3 = zext <2 x i2> %2 to <2 x i33>
  store <2 x i33> %3, ptr @out, align 16
  ret void
}
