; run: @f(2.0, 3.0) == 6.0
define float @f(float %x, float %y) {
  %r = fmul ninf float %x, %y
  ret float %r
}
