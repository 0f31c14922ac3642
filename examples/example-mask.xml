<?xml version="1.0" encoding="UTF-8"?>
<!-- A generated example. It is no system's filing, and a result with it says nothing of any system.
     pfd = -178 + 1.8 min(|alpha|, 20) - |deltaLongitude| / 10 - |latitude| / 50, in dB(W/m2) in 40 kHz. -->
<satellite_system ntc_id="0" sat_name="Generated example, not a filing">
  <pfd_mask mask_id="1" low_freq_mhz="10700" high_freq_mhz="12750" refbw_khz="40"
            type="alpha_deltaLongitude" a_name="latitude" b_name="alpha" c_name="deltaLongitude">
    <by_a a="-50">
      <by_b b="-180"><pfd c="-80">-151</pfd><pfd c="0">-143</pfd><pfd c="80">-151</pfd></by_b>
      <by_b b="-20"><pfd c="-80">-151</pfd><pfd c="0">-143</pfd><pfd c="80">-151</pfd></by_b>
      <by_b b="0"><pfd c="-80">-187</pfd><pfd c="0">-179</pfd><pfd c="80">-187</pfd></by_b>
      <by_b b="20"><pfd c="-80">-151</pfd><pfd c="0">-143</pfd><pfd c="80">-151</pfd></by_b>
      <by_b b="180"><pfd c="-80">-151</pfd><pfd c="0">-143</pfd><pfd c="80">-151</pfd></by_b>
    </by_a>
    <by_a a="0">
      <by_b b="-180"><pfd c="-80">-150</pfd><pfd c="0">-142</pfd><pfd c="80">-150</pfd></by_b>
      <by_b b="-20"><pfd c="-80">-150</pfd><pfd c="0">-142</pfd><pfd c="80">-150</pfd></by_b>
      <by_b b="0"><pfd c="-80">-186</pfd><pfd c="0">-178</pfd><pfd c="80">-186</pfd></by_b>
      <by_b b="20"><pfd c="-80">-150</pfd><pfd c="0">-142</pfd><pfd c="80">-150</pfd></by_b>
      <by_b b="180"><pfd c="-80">-150</pfd><pfd c="0">-142</pfd><pfd c="80">-150</pfd></by_b>
    </by_a>
    <by_a a="50">
      <by_b b="-180"><pfd c="-80">-151</pfd><pfd c="0">-143</pfd><pfd c="80">-151</pfd></by_b>
      <by_b b="-20"><pfd c="-80">-151</pfd><pfd c="0">-143</pfd><pfd c="80">-151</pfd></by_b>
      <by_b b="0"><pfd c="-80">-187</pfd><pfd c="0">-179</pfd><pfd c="80">-187</pfd></by_b>
      <by_b b="20"><pfd c="-80">-151</pfd><pfd c="0">-143</pfd><pfd c="80">-151</pfd></by_b>
      <by_b b="180"><pfd c="-80">-151</pfd><pfd c="0">-143</pfd><pfd c="80">-151</pfd></by_b>
    </by_a>
  </pfd_mask>
</satellite_system>
