<PAMDataset>
  <PAMRasterBand band="1">
    <Offset>-10</Offset>
    <Scale>0.25</Scale>
  </PAMRasterBand>
</PAMDataset>
