"""The version of the file format. The program writes only this one, and reads all earlier ones too."""

FORMAT_VERSION = 3
