"""Words that keep their capital in mid-sentence. They affect wording only."""

_EPONYMS = """
Addison Agatston Aldrete Allen Alvarado Alzheimer Apgar Ashworth Baker Barrett Barthel Bayley Beck Bell Berg Bethesda
Billroth Binet Bishop Bismuth Borg Braden Breslow Bristol Broca Burkitt Caprini Centor Chagas Charlson Child-Pugh Clark
Clavien Cobb Cockcroft Cormack Cox Crohn Cushing Dix Doppler Down Duchenne Duke Dukes Ebola Elixhauser Epstein Epworth
Ewing Fisher Fitzpatrick Foley Fontaine Fontan Forrest Framingham Fried Fuhrman Gail Gaucher Gleason Graves Guillain
Gustilo Hamilton Harris Hartmann Hashimoto Hinchey Hodgkin Hoehn Holter Hounsfield Hunt Huntington Ishak Kaposi
Karnofsky Katz Kawasaki Kellgren Killip Knodell Lansky Lauren Lawton Lewy Likert Lyme Maddrey Mallampati Mantoux Marfan
Mayo Mohs Morse Nissen Norton Oddi Oswestry Paget Pap Papanicolaou Parkinson Rai Ramsay Rankin Ranson Raynaud Ringer
Rockall Rockwood Roux Rutherford Simpson Sjögren Snellen Tanner Townsend Trendelenburg Valsalva Waterlow Wechsler Wells
Whipple Wilms Wilson Zubrod
"""
_PLACES = """
Africa Alaska America Argentina Asia Australia Austria Bangladesh Barcelona Belgium Berlin Boston Brazil Britain
California Canada Caribbean Chicago Chile China Colombia Denmark Edinburgh Edmonton Egypt England Ethiopia Europe
Finland Florida France Geneva Germany Ghana Glasgow Greece Hungary India Indonesia Iran Ireland Israel Italy Japan Kenya
Korea London Malawi Malaysia Mediterranean Mexico Michigan Milan Montreal Nepal Netherlands Nigeria Norway Nottingham
Ottawa Oxford Pacific Pakistan Paris Peru Pima Pittsburgh Poland Portugal Rome Rotterdam Russia Scotland Spain Stanford
Sweden Switzerland Taiwan Tanzania Texas Thailand Toronto Turkey Uganda Vietnam Wales Zambia
"""
_PEOPLES = """
Aboriginal African American Arab Arabic Asian Australian Black British Buddhist Canadian Catholic Caucasian Chinese
Christian Danish Dutch English European Filipino Finnish French German Greek Hindu Hispanic Indian Indigenous Irish
Italian Japanese Jewish Korean Latina Latino Maori Māori Medicaid Medicare Mexican Muslim Norwegian Protestant Russian
Scottish Spanish Swedish Swiss White
"""
_GENERA = "Aspergillus Candida Clostridioides Clostridium Escherichia Helicobacter Klebsiella Plasmodium Pseudomonas"
_CALENDAR = """
Monday Tuesday Wednesday Thursday Friday Saturday Sunday
January February March April May June July August September October November December
"""
PLACES = frozenset(_PLACES.split())
PROPER_NAMES = PLACES | frozenset(f"{_EPONYMS} {_PEOPLES} {_GENERA} {_CALENDAR}".split())
# These begin common phrases too, as in "White cell count", and are names only when they stand alone.
ALSO_COMMON = frozenset(["Black", "White", "Fried"])
