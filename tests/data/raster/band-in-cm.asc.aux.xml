<PAMDataset>
  <PAMRasterBand band="1">
    <UnitType>cm</UnitType>
  </PAMRasterBand>
</PAMDataset>
