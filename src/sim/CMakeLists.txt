voxweld_sources(distance.c folder.c furniture.c hall.c lighting.c material.c room.c scene.c sensor.c simulation.c
                solid.c view.c walk.c wall.c)
