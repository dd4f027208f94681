; An integer over 128 bits is written as its limbs, the least significant first.
; run: @square(-1, 0) == {1, -2}
; run: @shift(1, 0, 129) == 2
; run: @carry(-1, -1) == {0, 0, 1}
; run: @through_memory(0x1122334455667788) == 0x2233445566778800
; run: @lanes(<1, 2, 3, 4, 5, 6, 7, 8>) == 8
; run: @beside_undef(5) == 5
; run: @to_float(0, 1) == 340282366920938463463374607431768211456.0

define i256 @square(i256 %x) {
  %r = mul i256 %x, %x
  ret i256 %r
}

define i32 @shift(i200 %x, i32 %n) {
  %amount = zext i32 %n to i200
  %up = shl i200 %x, %amount
  %down = lshr i200 %up, 128
  %r = trunc i200 %down to i32
  ret i32 %r
}

define {i129, i1} @carry(i129 %x) {
  %r = call {i129, i1} @llvm.uadd.with.overflow.i129(i129 %x, i129 1)
  ret {i129, i1} %r
}

define i64 @through_memory(i64 %x) {
  %slot = alloca i256
  %wide = zext i64 %x to i256
  %moved = shl i256 %wide, 104
  store i256 %moved, ptr %slot
  %at = getelementptr i8, ptr %slot, i64 12
  %r = load i64, ptr %at, align 1
  ret i64 %r
}

define i32 @lanes(<8 x i32> %v) {
  %whole = bitcast <8 x i32> %v to i256
  %top = lshr i256 %whole, 224
  %r = trunc i256 %top to i32
  ret i32 %r
}

define i32 @beside_undef(i32 %x) {
  %v = insertelement <8 x i32> undef, i32 %x, i32 5
  %whole = bitcast <8 x i32> %v to i256
  %down = lshr i256 %whole, 160
  %r = trunc i256 %down to i32
  ret i32 %r
}

define double @to_float(i256 %x) {
  %r = uitofp i256 %x to double
  ret double %r
}
